from wordcost.predictors.predictor import Predictor


class ParaphrasePredictor(Predictor):
    pass
