"""Learning a machine by asking a teacher."""
