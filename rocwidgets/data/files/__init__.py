"""Files of predictions and of verification trials. Reading them needs the `files` extra."""

from rocwidgets.data.files.tables import read, read_table
from rocwidgets.data.files.trials import read_trials
from rocwidgets.data.tabular.guessing import Roles
from rocwidgets.data.tabular.roles import suggest_roles
from rocwidgets.data.tabular.table import Table

__all__ = ["Roles", "Table", "read", "read_table", "read_trials", "suggest_roles"]
