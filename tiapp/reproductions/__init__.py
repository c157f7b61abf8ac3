"""The papers' figures beside ours, computed afresh."""

from tiapp.reproductions.catalogue import REPRODUCTIONS, SEED, reproduce
from tiapp.reproductions.report import Report, Section

__all__ = ["REPRODUCTIONS", "SEED", "Report", "Section", "reproduce"]
