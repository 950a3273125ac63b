"""The state directory: what is in its files, and how they are read and written."""

from edge.storage.directory import Listed, Storage, Stored
from edge.storage.files import write_whole

__all__ = ["Listed", "Storage", "Stored", "write_whole"]
