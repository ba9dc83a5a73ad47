"""`fsm predict` and `tm predict`, apart from the commands that train, so that they start without the learners."""
