import LogisticRegression from "logit-wasm/ml";
import { LogisticRegressionClassifier } from "logit-wasm/natural";

export default {
  test() {
    const model = new LogisticRegression({ numSteps: 1, learningRate: 1 });
    model.train([[-1], [1]], [0, 1]);
    const classifier = new LogisticRegressionClassifier();
    classifier.addDocument("long gold", "buy");
    classifier.addDocument("short gold", "sell");
    classifier.once("doneTraining", () => {
      console.log(JSON.stringify([model.classifiers[0].weights.transpose(), classifier.classify("short")]));
    });
    classifier.train();
  },
};
