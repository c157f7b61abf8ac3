"""Fitting models to subjects' trials by maximum likelihood, and checking that by simulation."""

from tiapp.analysis.fitting.candidates import DEFAULT_MODELS, fittable_models
from tiapp.analysis.fitting.fits import FIT_FILES, Fits, fit
from tiapp.analysis.fitting.recovery import RECOVERY_FILES, Recovery, recover
