"""Which formula a run stands for, and what is said about it.

    description_length.py  how well the data supports a formula
    accuracy.py            RMSE, MAE and R2, and the plot of predicted against actual values
    summary.py             the tables at the end of a run

`TableRegression.choose_answer` in `formulas/regression.py` makes the choice.
"""
