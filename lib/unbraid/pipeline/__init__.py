"""A notebook's run, and the stages that notebooks share."""
