"""Reading: any input becomes a `Conversation`. Nothing here knows an emotion model."""
