"""The methods that the papers compare themselves with, as pipelines that take windows."""

from functools import partial

from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from harken.learning.networks.conv_recurrent import ConvRecurrentNetwork
from harken.learning.networks.lstm import LSTMClassifier
from harken.methods.windows import WINDOW_RATE_HZ
from harken.motion.gait_cycles import cut_gait_cycles
from harken.motion.random_turns import RandomTurns
from harken.motion.window_features import window_features


def for_activities(seed: int) -> dict[str, Pipeline]:
    """All but the LSTM get the features that the deep belief network gets."""
    on_features = {
        "Random forest": RandomForestClassifier(random_state=seed),
        "Nearest neighbour": KNeighborsClassifier(1),
        "SVM": SVC(C=10),
        "MLP": MLPClassifier(early_stopping=True, random_state=seed),
    }
    rows = {
        name: make_pipeline(FunctionTransformer(window_features), StandardScaler(), classifier)
        for name, classifier in on_features.items()
    }
    return rows | {"LSTM": make_pipeline(LSTMClassifier(random_state=seed))}


def for_gait(seed: int) -> dict[str, Pipeline]:
    """All get the gait cycles and the random turns that gru-ecnn gets."""
    network = partial(ConvRecurrentNetwork, augmentation=RandomTurns(), random_state=seed)
    cycles = FunctionTransformer(partial(cut_gait_cycles, rate_hz=WINDOW_RATE_HZ))
    return {
        "CNN+GRU": make_pipeline(cycles, network(recurrent="gru")),
        "CNN+LSTM": make_pipeline(cycles, network(recurrent="lstm")),
        "CNN+SVM": make_pipeline(cycles, network(recurrent=None), SVC(C=10)),
    }
