"""The source's bytes, verified. For a local source, only a list of its files and their digests."""

from pydantic import Field

from ..stage import Section, Stage


class Download(Section):
    """Fetching the source."""

    unkeyed = frozenset({"timeout", "retries"})

    checksum: str | None = Field(
        None,
        pattern=r"^(sha256:[0-9a-fA-F]{64}|md5:[0-9a-fA-F]{32})$",
        description="sha256:HEX or md5:HEX of a one-file source. A URL that has one is fetched only once.",
    )
    timeout: float = Field(30, gt=0, description="Seconds of silence from a server that end an attempt.")
    retries: int = Field(4, ge=0, le=10, description="Further attempts after a passing fault, with backoff.")


SECTIONS = {"download": Download}
STAGE = Stage("download", (f"{__name__}.fetch:run",), settings=("download",))
