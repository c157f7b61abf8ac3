from .effects import EFFECTS as EFFECTS
from .effects import SCORES as SCORES
from .effects import NotApplicable as NotApplicable
from .effects import agent_scores as agent_scores
from .effects import effect as effect
from .effects import tally as tally
from .effects import tally_cohort as tally_cohort
