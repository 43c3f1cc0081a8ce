"""What `panel serve app` runs for each browser."""

import panel as pn

from swampwatch.server.session import open_session

open_session(pn.state.curdoc)
