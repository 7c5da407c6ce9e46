"""`hgf faces`: train and score the face network."""

import json
import re
from pathlib import Path
from typing import Annotated

import typer

from hgf.errors import UserError

DEFAULT_SCHEDULE = "10x32,2x40,3x48"
SMALLEST, LARGEST = 16, 224

faces = typer.Typer(help="Train and score the face network on FER+.", no_args_is_help=True)
FerPlus = Annotated[
    Path, typer.Argument(metavar="DIR", help="Holds fer2013.csv (or .gz) and fer2013new.csv.")
]


@faces.command()
def train(
    folder: FerPlus,
    out: Annotated[Path, typer.Option("--out", "-o")] = Path("densenet-ferplus.safetensors"),
    schedule: Annotated[str, typer.Option(help="EPOCHSxPIXELS, in turn.")] = DEFAULT_SCHEDULE,
    start_from: Annotated[Path | None, typer.Option(help="Earlier weights to go on from.")] = None,
    lr: Annotated[float, typer.Option(min=1e-8, max=1, help="The peak learning rate.")] = 4e-3,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Train the DenseNet, choosing the epoch on PublicTest. The same command resumes."""
    sizes = parse_schedule(schedule)
    from hgf.features.visual.ferplus import read_ferplus
    from hgf.features.visual.training import Recipe, train_face_network

    train_faces, dev_faces = read_ferplus(folder, "train", "dev")
    train_face_network(train_faces, dev_faces, Recipe(sizes, lr, seed), out, start_from)
    print(f"The weights are in {out}. Set visual.weights to use them.")


@faces.command()
def score(
    folder: FerPlus,
    weights: Annotated[Path | None, typer.Option(help="In place of the shipped ones.")] = None,
    as_json: Annotated[bool, typer.Option("--json")] = False,
) -> None:
    """Accuracy on the PrivateTest images where most raters agree."""
    from hgf.compute.device import pick_device
    from hgf.features.visual.densenet import SHIPPED_WEIGHTS, load_network
    from hgf.features.visual.ferplus import read_ferplus, score

    network = load_network(weights or SHIPPED_WEIGHTS).to(pick_device())
    result = score(network, *read_ferplus(folder, "test"))
    sentence = "Accuracy {accuracy:.4f} on {images:,} PrivateTest images".format(**result)
    print(json.dumps(result) if as_json else sentence)


def parse_schedule(schedule: str) -> tuple[int, ...]:
    """The image size of each epoch."""
    sizes: list[int] = []
    for part in schedule.split(","):
        match = re.fullmatch(r"\s*([1-9]\d{0,3})[xX](\d+)\s*", part)
        if not match or not SMALLEST <= int(match[2]) <= LARGEST:
            raise UserError(
                f"--schedule has '{part}'. Write EPOCHSxPIXELS, with {SMALLEST} to {LARGEST} "
                f"pixels, as in {DEFAULT_SCHEDULE}."
            )
        sizes += [int(match[2])] * int(match[1])
    return tuple(sizes)
