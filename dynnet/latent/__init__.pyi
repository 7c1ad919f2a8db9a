from .distance import distances as distances
from .dynamics import companion_matrix as companion_matrix
from .dynamics import simulate_positions as simulate_positions
from .dynamics import spectral_radius as spectral_radius
from .dynamics import stationary_cov as stationary_cov
from .dynamics import step_ahead as step_ahead
from .simulation import simulate_panel as simulate_panel
