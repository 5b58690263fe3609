"""The live service: from sensors to an alarm that someone answers."""
