"""The libraries that made a result."""

from importlib.metadata import version


def versions(*packages: str) -> dict[str, str]:
    """The installed version of each of `packages`, found without importing it."""
    return {package: version(package) for package in packages}
