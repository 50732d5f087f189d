"""The mention-pair model and the entity model."""
