"""The tuned numbers of the model and its trainer. docs/dev/model.md explains the steps.

Scores are on the fit's own scale: it aims to put good mail below -1 and spam above 1.
"""

# Naive Bayes (weights.py)
GROUP_WEIGHTS = (1.0, 0.5, 0.5, 1.0, 1.0, 0.4, 0.3, 0.3)  # by Group: some repeat their own evidence more
SMOOTHING = 0.2  # of a vote
SENDER_DAMPING = 0.65  # n messages of one sender have n ** (1 - this) votes

# The learned correction (weights.py)
BAYES_SHARE = 0.09  # of the log-odds, to start from, once the starter has faded
SHARE_REACH = 0.2  # how freely the fit may move each group's share,
BIAS_REACH = 0.5  # the bias,
LEAST_REACH = 0.4  # and a token with even odds

# The host's marks (belief.py)
MARK_RATIO = 15  # a mark is this many times commoner in the host's catch than in good mail,
MARK_SHARE = 0.3  # and in this share of the catch if it is in the subject,
MARK_COMPANY = 0.75  # or else in this share of the catch, or of the marked part of it
FEWEST_MARKED = 3
LARGEST_MARK = 0.2  # of a message's wording
SUBJECT_SHAPE_SHARE = 0.1  # a token in this share of subjects tells their shape, not their words

# The weight of a lesson (belief.py)
SAID_COST = 3.0  # of getting the owner's correction wrong; any other lesson costs 1 at most
LEFT_BELIEF = 2.0  # log-odds that a label is right, if nobody objected to it
SHOWN_BELIEF = 3.0  # and if the owner gave it
REGULAR_BELIEF = 2.0  # added for each e-fold of good mail from the same sender
LOG_ODDS_A_POINT = 8.0  # added for each point of score by which the other lessons agree
REGULAR_MESSAGES = 3  # a sender with fewer good messages is a stranger

# The starter, and when there is enough to fit (fit.py)
FEWEST_SPAM = 5
FEWEST_HAM = 10
STARTER_WORTH = 150  # the starter's weights count half at this many lessons of the scarcer kind
REFERENCE_WORTH = 50  # the reference of a category counts as much as this many of the owner's good senders
REFERENCE_COST = 0.06  # of getting one of its messages wrong
LOCAL_SENDERS = 15  # sender, headers and layout count half once a category has so many good senders
FOLDS = 5
MOST_TOKENS = 600_000  # 12 bytes each

# The thresholds (thresholds.py)
BUDGET = 0.001  # by default, the share of good mail to risk
BUDGET_SHARES = (1, 1, 8)  # by Category: in what proportion the budget is spent
UNSURE_BUDGETS = 20  # this many times the budget may be called unsure
TAIL_SHARES = (0.5, 0.025)  # the curve is drawn through the scores that these shares of good mail exceed
BLATANT = 2.0  # the threshold of a model that has met no good mail
CAUTIOUS_MARGIN = 1.0  # added while the owner has to rescue much

# Limits on wording: a language that no good mail has used, and padding (scoring.py)
LEAST_VOCABULARY = 1000  # different words in good mail: about ten real messages
FAMILIAR_SHARES = 0.45, 0.7  # of a message's known words were in good mail: foreign below, native above
FOREIGN_WORTH = 2500  # its wording may add 1 to a score for every so many good messages without it
MOST_VOUCHED, PADDED_SAY = 0.7, 0.2  # good wording takes this much off in full, and this share of the rest

# Near copies (copies.py)
ALIKE = 0.55
LEAD_OVER_HAM = 0.2  # good mail that is almost as close shows that the similarity is a footer or a template
SAME_TEXT = 0.8  # messages that share this much are one text

# The trainer (training/)
FAVOURED_VOICE = 3.0
FEWEST_SENDERS = 30  # a data set with fewer has a smaller voice, and cannot teach the world's clues
SHARE_FLOOR = 0.003  # a token found in a smaller share of messages says little
WORD_SCALE = 0.4  # puts typical scores where an account's own are
OTHER_SCALE = 0.15  # pairs and the subject repeat what the words say
FAMILIAR_WORD = 0.0006  # a word in this share of good mail belongs to its language
WORDLESS_EVERY = 8  # one in so many messages of the reference stands for another language
SIGN_FREEDOM = 50.0  # scikit-learn's C for the world's signs
WARNING_FREEDOM = 3.0  # how much more freely the warnings of one category may move together
CATEGORY_FREEDOM = 1000.0  # and its C for the categories
MAILING_DOUBT = 0.6  # log-odds against a mailing, since a letter or a notice must not be taken for one
DISGUISED_SHARES = (0.25, 0.5, 0)  # by Category: bare texts that are given the next category's form
DISGUISED_VOICE = 0.75  # of a letter or a notice, when it is taught again in a mailing's form
ADVERT_VOICE = 0.05  # of the spam that offers to unsubscribe, beside the good mailings
