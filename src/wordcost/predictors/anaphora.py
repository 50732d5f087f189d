from wordcost.predictors.predictor import Predictor


class AnaphoraPredictor(Predictor):
    pass
