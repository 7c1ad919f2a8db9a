from . import hawkes as hawkes
from . import latent as latent
from .data import datasets as datasets
from .data.events import Events as Events
from .data.reading import read_events as read_events
from .data.reading_panels import read_snapshots as read_snapshots
from .data.snapshots import Snapshots as Snapshots
from .hawkes.estimator import CommunityHawkes as CommunityHawkes
from .latent.estimator import LatentSpaceVAR as LatentSpaceVAR
from .tools import plot as plot
from .tools.claims import verify as verify
from .tools.report import write_report as write_report
from .tools.saving import load as load

__version__: str
