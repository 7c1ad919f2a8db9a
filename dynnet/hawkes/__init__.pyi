from .model import HawkesParameters as HawkesParameters
from .settings import estimation_errors as estimation_errors
from .settings import paper_setting as paper_setting
from .settings import rival_setting as rival_setting
