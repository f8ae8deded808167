"""Fields, constraints and querysets. Behaviour lives beside this package."""

from .bots import Bot, GameBundle, Selection, Version
from .competitions import (
    ArchivedRoster,
    Competition,
    Entrant,
    Entry,
    Map,
    Membership,
    PartialRound,
    Removal,
    Round,
    Ruling,
    Snapshot,
    Stage,
)
from .courses import Extension, MarkOverride, Student
from .editor import Draft, DraftFile, SourceAttempt, SourceJob
from .live import Stream, StreamPart
from .matches import Attempt, BuildAttempt, Lease, Match, Seat, StrengthTest
from .notices import Announcement, Delivery, Notice, Webhook
from .packages import PackageChoice, PackageSet, RuntimeInstall
from .people import ApiToken, Invitation, Submission, Team, User
from .recovery import Rebuild, SetAside
from .running import AuditEntry, Brand, Export
from .sites import SiteProcess
from .tallies import BlockTally, EntryTally, PairTally, PlaceTally, RatingPoint, RoundTally, StoredFit
from .terms import Terms
from .workers import Worker, WorkerToken

__all__ = [
    "Announcement",
    "ApiToken",
    "ArchivedRoster",
    "Attempt",
    "AuditEntry",
    "BlockTally",
    "Bot",
    "Brand",
    "BuildAttempt",
    "Competition",
    "Delivery",
    "Draft",
    "DraftFile",
    "Entrant",
    "Entry",
    "EntryTally",
    "Export",
    "Extension",
    "GameBundle",
    "Invitation",
    "Lease",
    "Map",
    "MarkOverride",
    "Match",
    "Membership",
    "Notice",
    "PackageChoice",
    "PackageSet",
    "PairTally",
    "PartialRound",
    "PlaceTally",
    "RatingPoint",
    "Rebuild",
    "Removal",
    "Round",
    "RoundTally",
    "Ruling",
    "RuntimeInstall",
    "Seat",
    "Selection",
    "SetAside",
    "SiteProcess",
    "Snapshot",
    "SourceAttempt",
    "SourceJob",
    "Stage",
    "StoredFit",
    "Stream",
    "StreamPart",
    "StrengthTest",
    "Student",
    "Submission",
    "Team",
    "Terms",
    "User",
    "Version",
    "Webhook",
    "Worker",
    "WorkerToken",
]
