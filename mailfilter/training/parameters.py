"""The trainer's tuned constants. Those of the daemon's model are in `model/`."""

FOLDS = 5

# Wording
FAVOURED_VOICE = 3.0
FEWEST_FOR_A_FULL_VOICE = 30  # senders
SENDER_DAMPING = 0.8  # n messages of one sender count as n to the power of 0.2
SHARE_FLOOR = 0.001  # a token found in a smaller share of messages says little
WORD_SCALE = 0.4  # puts typical scores where the daemon's own are
OTHER_SCALE = 0.15  # pairs and the subject repeat what the words say

# A language that the good mail lacks
FAMILIAR_WORD = 0.0006  # is in this share of the good mail
FAMILIAR_TEXT = 0.6  # has this share of familiar words

# The world's clues, by what they add to a score
FEWEST_SENDERS = 30  # of each kind, to learn them at all; and authenticated, to stand for today's good mail
USUAL_SIGN = 0.5
STRONGEST_SIGN = 0.6
STRONGEST_MILD_SIGN = 0.35  # so that not even two move a message by themselves
PULL_TO_USUAL = 0.01
LOG_ODDS_A_POINT = 3.0
DISGUISE = 0.5  # data sets hardly hold any

# The threshold
HAM_OVER_THRESHOLD = 0.0005  # not none, since data sets hold some spam that is labelled as ham
MARGIN = 0.2
LOWEST_THRESHOLD = STRONGEST_SIGN + MARGIN  # so that no sign moves a message by itself
LOWEST_UNSURE_THRESHOLD = STRONGEST_SIGN + 0.1  # a mailbox's good mail can lower the threshold to this
EVERYDAY_MARGIN = 0.75  # in standard deviations of everyday mail
LOWEST_UNPROVEN_THRESHOLD = 1.0
