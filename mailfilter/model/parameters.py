"""Every tuned number of an account's model. docs/model.md explains the steps, and how they are measured.

Scores are on the fit's own scale: it aims to put good mail below -1 and spam above 1.
The starter's trainer has its numbers in training/parameters.py.
"""

# Naive Bayes (bayes.py)
GROUP_WEIGHTS = (1.0, 0.5, 0.5, 1.0, 1.0, 0.4, 0.3)  # by Group: some repeat their own evidence more
SMOOTHING = 0.2  # of a vote
SENDER_DAMPING = 0.65  # n messages of one sender have n ** (1 - this) votes

# The learned correction (weights.py)
BAYES_SHARE = 0.09  # of the log-odds, to start from
ONE_SIDED_SHARE = 0.012  # with one kind of mail, the odds say only that a token is familiar
SHARE_REACH = 0.2  # how freely the fit may move each group's share,
BIAS_REACH = 0.5  # the bias,
LEAST_REACH = 0.4  # and a token with even odds
SAID_COST = 3.0  # of getting the owner's correction wrong; any other lesson costs 1
NEAR_MARGIN = 1.3  # lessons further from the line are kept from the solver
SOLVER_ROUNDS = 2
SOLVER_STEPS = 25
SOLVER_TOLERANCE = 0.05
NEWTON_STEPS = 15

# The host's marks (host_marks.py)
STAMP_RATIO = 15  # a mark is this many times commoner in the host's catch than in good mail,
STAMP_SHARE = 0.3  # and in this share of the catch if it is in the subject,
STAMP_COMPANY = 0.75  # or else in this share of the catch, or of the marked part of it
FEWEST_STAMPED = 3
LARGEST_STAMP = 0.2  # of a message's wording
SUBJECT_SHAPE_SHARE = 0.1  # a token in this share of subjects tells their shape, not their words

# Lessons in doubt (doubts.py)
SCREENING_ROUNDS = 2
STRANGER_MESSAGES = 2  # a sender with more good mail than this is no stranger
MOST_STRAYS = 0.2  # spam that was read and left, for each spam in Junk
MISFILED_FOR_EACH_OBVIOUS = 1.8
LOWEST_MISFILED = 0.05  # as a quantile of the kind that it resembles
LEAST_OWN_CATCH = -0.7  # what we left in Junk is doubted below this, and what the host left below 0
MOST_FALSE_ALARM = 0.3  # or up to this, where false alarms are common
MOST_UNREAD = -0.3  # a stranger's mail that was archived unread is good only below this
SLIP_QUANTILE = 0.5  # of spam: a rescue from our own verdict may be a slip above this, any other above 0
MOST_SLIPS = 5  # with more, the owner is believed

# The starter, and when there is enough to fit (fit.py)
FEWEST_SPAM = 5
FEWEST_HAM = 10
WORDING_WORTH = 150  # the starter's wording counts half at this many lessons of the scarcer kind,
WORLD_WORTH = 1500  # and its knowledge of the world at this many
# Lessons soon show what the owner's good mail is like, and spam forges most assurances. Warnings last.
ASSURANCE_SHARE, WARNING_SHARE = 0.4, 1.9
HEAVIEST_WARNING = 1.4  # adds 0.5 to a score, so that it takes a second sign to junk
HEAVIEST_HABIT = 0.4  # a way of addressing mail, which good senders have too
SENDERS_IN_A_STARTER = 70  # for the floor of the threshold, if it knows the world,
SENDERS_LENT_UP_TO = 108  # but they make up no more than this with the owner's own
STARTER_THRESHOLD_WORTH = 30  # in good senders

# The check of a new model (fit.py)
STRAY_SHARE = 0.02  # of the good mail may be spam that was read and left
CHANCE_MISTAKES = 3
MOST_CHECKED = 3000  # rescued mail first, then the newest

# Holding senders out (holdout.py)
FOLDS = 4
SMALL_MAILBOX, SMALL_FOLDS = 1000, 10  # it cannot spare a quarter of its lessons, and can afford more folds
MOST_DEALS, LESSONS_DEALT = 3, 9000  # several deals into folds are averaged where time allows
MOST_TOKENS = 600_000  # 12 bytes each

# The threshold (calibration.py)
FIRST_MESSAGES = 3  # after these a sender is a regular, and no longer at the model's mercy
REGULARS_TO_COME = 300  # in a short past nearly every sender is new, unlike in the mail to come
TAIL_SHARE = 0.05  # of the good mail at risk, from which the curve starts,
LEAST_RANK = 8  # but never nearer the top than this many messages
DECAY_PER_SPREAD = 0.26  # of the distance from the median to that start
USUAL_DECAY, USUAL_DECAY_WORTH = 0.43, 15  # in messages
USUAL_BUDGET = 0.001
HIGHEST_THRESHOLD = 1.08  # at that budget, unless the record asks for more: the fit puts spam just above it
TRIED_AND_LOWERED, TRIAL_WORTH = 0.2, 250  # that limit falls by half of this with so many first scores
FLOOR = 6.5  # the threshold is at least this, over the root of the number of good senders,
FLOOR_WORTH = 1500  # and half of it with this many good messages,
FLOOR_RANGE = 0.13, 2.0  # within these bounds
RECORD_WORTH = 1000  # the record counts half at this many good messages
LIKE_THRESHOLD = 0.5  # a first score counts if its threshold was at most this far above today's
FEWEST_RECORDED_SPAM = 20
CAUTIOUS_MARGIN = 1.0

# Limits on wording: a language that no good mail has used, and padding (scoring.py)
LEAST_VOCABULARY = 1000  # different words in good mail: about ten real messages
FAMILIAR_SHARES = 0.45, 0.7  # of a message's known words were in good mail: foreign below, native above
FOREIGN_WORTH = 2500  # its wording may add 1 to a score for every so many good messages without it
MOST_VOUCHED, PADDED_SAY = 0.7, 0.2  # good wording takes this much off in full, and this share of the rest
TELLING_WORDING = 0.1  # adds enough to be a second sign beside an obscure domain

# Near copies (copies.py)
ALIKE = 0.55
LEAD_OVER_HAM = 0.2  # good mail that is almost as close shows that the likeness is a footer or a template
