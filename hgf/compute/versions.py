"""The libraries that made a result."""

from importlib.metadata import version


def versions(*packages: str) -> dict[str, str]:
    return {package: version(package) for package in packages}
