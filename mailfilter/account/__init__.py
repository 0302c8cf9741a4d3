"""One mailbox. A pass is four calls: observe, learn, judge, act."""
