"""A laboratory's trial file, or one of ours, as trials that can be plotted, replayed and fitted.

`read_files` gives the cells as text, `convert` follows a `Recipe` to make `Trials` of them or
raises a `Question`, and `save` writes the trials as a trials.csv, which `read_trials` reads back.
"""

from tiapp.data.importing.convert import convert
from tiapp.data.importing.fields import FIELDS
from tiapp.data.importing.files.pooling import Files, find_files, read_files
from tiapp.data.importing.files.sheet import Sheet, read_sheet
from tiapp.data.importing.question import Question
from tiapp.data.importing.recipe import Recipe
from tiapp.data.importing.replay import put_through
from tiapp.data.importing.report import Imported, LeftOut
from tiapp.data.importing.storage import import_file, read_trials, save, with_answers
from tiapp.data.importing.trials import Trials, script_of
