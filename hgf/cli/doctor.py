"""`hgf doctor`."""

import io
import time
from contextlib import redirect_stderr

from hgf.errors import UserError, import_fault


def doctor() -> None:
    """Check that this machine's GPU or CPU trains every model rightly. It downloads nothing."""
    from hgf.compute.device import describe_hardware, pick_device
    from hgf.compute.versions import versions
    from hgf.doctor.checks import checks

    device = pick_device()
    print(f"Device: {device} ({describe_hardware(device)}), PyTorch {versions('torch')['torch']}")
    failed = []
    for name, check in checks():
        started = time.perf_counter()
        try:
            with redirect_stderr(io.StringIO()):
                found = f"ok: {check()}"
        except Exception as error:  # Whatever breaks is a finding, and the other checks still run.
            reason = str(import_fault(error) or error).strip() or type(error).__name__
            found = f"FAILED: {reason.splitlines()[0]}"
            failed.append(name)
        print(f"{name:<14}{time.perf_counter() - started:5.1f} s  {found}", flush=True)
    if failed:
        raise UserError(f"Do not trust results from this device. Failed: {', '.join(failed)}.")
    print("All is well.")
