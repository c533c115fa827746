"""`measures.agreement`, by the shorter path that the manual has shown."""

from unbraid.definitions.measures.agreement import *  # noqa: F403
