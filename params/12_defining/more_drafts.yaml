# What do twice as many entries and drafts buy?
# Gives every table of notebook 12, at about twice the time.
settings:
  defining: {model: {entries: 12, drafts: 16}}
