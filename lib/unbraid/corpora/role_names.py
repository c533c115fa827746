"""The names of the definition semantic roles of Silva, Handschuh and Freitas (2016)."""

OUTSIDE = "O"

# Saved models index roles by their place in this tuple: append, never reorder.
ROLES = (
    OUTSIDE,
    "SUPERTYPE",
    "DIFFERENTIA-QUALITY",
    "DIFFERENTIA-EVENT",
    "EVENT-LOCATION",
    "EVENT-TIME",
    "ORIGIN-LOCATION",
    "QUALITY-MODIFIER",
    "PURPOSE",
    "ASSOCIATED-FACT",
    "ACCESSORY-DETERMINER",
    "ACCESSORY-QUALITY",
    "ROLE-PARTICLE",
)
