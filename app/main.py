"""What `panel serve app` runs for each browser."""

from swampwatch.session import open_session

open_session().servable()
