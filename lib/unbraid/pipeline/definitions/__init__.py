"""Stages that train or load the models that edit, steer and write definitions."""
