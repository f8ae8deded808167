"""What a course adds to a competition: its roster, extensions, and marks that an organiser has set."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from .competitions import Competition, Stage
from .identifiers import new_public_id, new_secret
from .people import Team, User


class Student(models.Model):
    """A row of a competition's roster. Only its organisers, and the student, see any of it."""

    class Proof(models.TextChoices):
        LINK = "link", "Invitation link"
        ADDRESS = "address", "Verified address"

    public_id = models.CharField(max_length=20, unique=True, default=new_public_id)
    competition = models.ForeignKey(Competition, models.CASCADE, related_name="students")
    student_id = models.CharField(max_length=100, blank=True)
    """The institution's: Canvas's SIS User ID, or Moodle's ID number."""
    canvas_id = models.CharField(max_length=100, blank=True)
    login = models.CharField(max_length=254, blank=True)
    name = models.CharField(max_length=200, blank=True)
    email = models.CharField(max_length=254, blank=True)
    team = models.CharField(max_length=60, blank=True)
    section = models.CharField(max_length=200, blank=True)
    dropped = models.BooleanField(default=False)
    """Taken off the roster. The row is kept, so that listing them again brings back their account and marks."""

    join_code = models.CharField(max_length=64, unique=True, default=new_secret)
    """Of their own invitation link."""
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="roster_rows")
    matched_by = models.CharField(max_length=10, choices=Proof, blank=True)
    site_team = models.ForeignKey(Team, models.SET_NULL, null=True, related_name="+")
    """The team that the roster has put them in."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["competition", "user"], name="one_roster_row_per_account")]

    def __str__(self) -> str:
        return self.name or self.student_id or self.email or self.login or self.canvas_id

    @property
    def invitation(self) -> str:
        """The path of their own link."""
        return f"/invitations/{self.join_code}/"


class Extension(models.Model):
    """A later deadline for some people, in every stage that goes by this stage's deadline."""

    public_id = models.CharField(max_length=20, unique=True, default=new_public_id)
    stage = models.ForeignKey(Stage, models.CASCADE, related_name="extensions")
    people = models.ManyToManyField(User, related_name="extensions")
    """One person, or a team's members when it was given, so that joining the team gains nobody any time."""
    team = models.CharField(max_length=60, blank=True)
    until = models.DateTimeField()
    reason = models.TextField(blank=True)
    made_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.stage} until {self.until}"


class MarkOverride(models.Model):
    """A stage's mark for one person, in place of the scheme's. It follows their roster row, if they had one."""

    stage = models.ForeignKey(Stage, models.CASCADE, related_name="mark_overrides")
    student = models.ForeignKey(Student, models.CASCADE, null=True, related_name="mark_overrides")
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="mark_overrides")
    mark = models.FloatField()
    reason = models.TextField()
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["stage", "student"], name="one_override_per_student"),
            models.UniqueConstraint(fields=["stage", "user"], name="one_override_per_user"),
            models.CheckConstraint(condition=Q(student=None) ^ Q(user=None), name="override_has_one_holder"),
        ]

    def __str__(self) -> str:
        return f"{self.mark} in {self.stage}"
