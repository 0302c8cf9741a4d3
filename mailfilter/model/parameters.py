"""The tuned numbers of the model and its trainer. docs/dev/model.md explains the steps.

A score of 0 is even odds. A fit aims to put good mail 1 below the decision boundary and spam 1 above it.
"""

# Naive Bayes (bayes.py)
GROUP_WEIGHTS = (1.3, 0.5, 0.5, 0.8, 1.3, 0.2, 0.5, 0.1)  # by Group: some repeat their own evidence more
SMOOTHING = 0.2  # added to each count
SENDER_DAMPING = 0.5  # n messages of one sender count as n ** (1 - this)

# The learned correction (weights.py)
BAYES_SHARE = 0.09  # of the log-odds, to start from where there is no starter
# The scale of a feature: the larger it is, the less its coefficient is regularised.
SHARE_SCALE = 0.2  # for each group's share of Naive Bayes
BIAS_SCALE = 0.5
TOKEN_SCALE = 2.0

# The host's marks (marks.py)
MARK_RATIO = 15  # a mark is this many times commoner in the host's catch than in good mail,
MARK_SHARE = 0.3  # and in this share of the catch if it is in the subject,
MARK_COMPANY = 0.75  # or else in this share of the catch, or of the marked part of it
FEWEST_MARKED = 3
LARGEST_MARK = 0.2  # of a message's wording
SUBJECT_SHAPE_SHARE = 0.1  # a token in this share of subjects tells their shape, not their words

# The sample weight of a lesson (belief.py and holdout.py)
CORRECTION_WEIGHT = 3.0  # of the owner's correction; any other lesson has 1 at most
REFERENCE_WEIGHT = 0.1  # of a message of the reference
PRIOR_LOG_ODDS = 2.0  # that a label is right, before the other lessons are heard
REGULAR_LOG_ODDS = 4.0  # added for each e-fold of good mail from the same sender
LOG_ODDS_A_POINT = 8.0  # added for each point of score by which the other lessons agree
REGULAR_MESSAGES = 3  # a sender with fewer good messages is a stranger

# The reference, and when there is enough to fit without one (fit.py)
FEWEST_SPAM = 5
FEWEST_HAM = 10
REFERENCE_WORTH = 50  # the reference of a category counts as much as this many of the owner's good senders
BOUNDARY_BELOW_THRESHOLD = 0.5  # with a starter, the decision boundary lies this far below its threshold
FOLDS = 5  # of cross-validation
MOST_TOKENS = 600_000  # 16 bytes each

# Wording in another language, where there is no starter (foreign.py)
FEWEST_GOOD_WORDS = 1000  # different ones, to show what is native: about ten real messages
FAMILIAR_SHARES = (0.45, 0.7)  # of a message's known words were in good mail: foreign below, native above
FOREIGN_WORTH = 2500  # foreign wording may add 1 to a score for every so many good messages

# The thresholds (thresholds.py)
BUDGET = 0.001  # by default, the share of good mail to risk
UNSURE_BUDGETS = 20  # this many times the budget may be called unsure
TAIL_SHARES = (0.35, 0.007)  # the curve is drawn through the scores that these shares of good mail exceed
DISCOUNTED_SHARE = 0.07  # the discount is what the lessons add to this share of good mail, or more
BLATANT = 2.0  # the threshold of a model that has met no good mail

# Near copies (copies.py)
ALIKE = 0.55
LEAD_OVER_HAM = 0.2  # good mail that is almost as close shows that the similarity is a footer or a template
SAME_TEXT = 0.8  # messages that share this much are one text

# The trainer (training/)
FAVOURED_WEIGHT = 3.0
FEWEST_SENDERS = 30  # a data set with fewer weighs less, and cannot teach the world's clues
SHARE_FLOOR = 0.0005  # a token found in a smaller share of messages says little
WORD_SCALE = 0.4  # puts typical scores where an account's own are
OTHER_SCALE = 0.15  # pairs and the subject repeat what the words say
UNMATCHED_WEIGHT = 0.25  # of real spam in a language whose good mail is only bare texts
DECEPTION_WEIGHT = 2  # a sign of deceit counts as so many other alarms
GOOD_MAIL_COST = 30.0  # how much more good mail weighs than spam when the signs are fitted
SIGN_C = 3.0  # the inverse of the regularisation, for the world's signs
CATEGORY_C = 1000.0  # and for the categories
MAILING_DOUBT = 1.2  # log-odds against a mailing, since a letter or a notice must not be taken for one
DISGUISED_SHARES = (0.25, 0.5, 0)  # by Category: bare texts that are given the next category's form
ADVERT_WEIGHT = 0.05  # of the spam that offers to unsubscribe, beside the good mailings
