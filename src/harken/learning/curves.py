"""How a network's training went."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class LearningCurve:
    """A value for each epoch. A network that does not classify has no accuracies."""

    training_loss: list[float] = field(default_factory=list)
    held_out_loss: list[float] = field(default_factory=list)
    training_accuracy: list[float] = field(default_factory=list)
    held_out_accuracy: list[float] = field(default_factory=list)

    @property
    def best_epoch(self) -> int:
        """The epoch whose weights were kept, from 1."""
        return self.held_out_loss.index(min(self.held_out_loss)) + 1
