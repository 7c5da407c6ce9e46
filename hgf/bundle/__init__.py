"""A trained model as one folder that can be copied, and the ready model."""
