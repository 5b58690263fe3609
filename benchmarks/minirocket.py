"""The peer: aeon's MiniRocket with its defaults. Runs in an environment of its own.

python minirocket.py WINDOWS.npz ANSWERS.npz
"""

import sys
import time

import numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier


def main(windows_path, answers_path):
    data = np.load(windows_path)
    train, labels, test = data["train"], data["labels"], data["test"]
    some = np.unique(labels, return_index=True)[1].repeat(3)
    MiniRocketClassifier(n_jobs=2, random_state=0).fit(train[some], labels[some]).predict(test[:8])

    start_s = time.perf_counter()
    model = MiniRocketClassifier(n_jobs=2, random_state=0).fit(train, labels)
    train_s, predict_s = time.perf_counter() - start_s, []
    for _ in range(3):
        start_s = time.perf_counter()
        said = model.predict(test)
        predict_s.append(time.perf_counter() - start_s)
    np.savez(answers_path, said=said, train_s=train_s, predict_s=min(predict_s))


if __name__ == "__main__":
    main(*sys.argv[1:])
