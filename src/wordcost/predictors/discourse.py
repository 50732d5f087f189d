from wordcost.predictors.predictor import Predictor


class DiscoursePredictor(Predictor):
    pass
