"""Fields, constraints and querysets. Behaviour lives beside this package."""

from .bots import Bot, GameBundle, Selection, Version
from .competitions import Competition, Entrant, Entry, Map, Membership, Round, Ruling, Snapshot, Stage
from .matches import Attempt, BuildAttempt, Lease, Match, Seat, StrengthTest
from .people import ApiToken, Invitation, Team, User
from .recovery import Rebuild, SetAside
from .sites import SiteProcess
from .tallies import BlockTally, EntryTally, PairTally, PlaceTally, RatingPoint, RoundTally
from .workers import Worker, WorkerToken

__all__ = [
    "ApiToken",
    "Attempt",
    "BlockTally",
    "Bot",
    "BuildAttempt",
    "Competition",
    "Entrant",
    "Entry",
    "EntryTally",
    "GameBundle",
    "Invitation",
    "Lease",
    "Map",
    "Match",
    "Membership",
    "PairTally",
    "PlaceTally",
    "RatingPoint",
    "Rebuild",
    "Round",
    "RoundTally",
    "Ruling",
    "Seat",
    "Selection",
    "SetAside",
    "SiteProcess",
    "Snapshot",
    "Stage",
    "StrengthTest",
    "Team",
    "User",
    "Version",
    "Worker",
    "WorkerToken",
]
