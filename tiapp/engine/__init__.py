"""The apparatus: one agent stepped, or many run, through one trial loop."""

from tiapp.engine.cancellation import Cancelled
from tiapp.engine.cohort import Simulation
from tiapp.engine.plan import Script
from tiapp.engine.session import Frame, Session
from tiapp.models.base import ModelError
