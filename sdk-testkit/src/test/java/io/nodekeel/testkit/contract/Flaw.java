package io.nodekeel.testkit.contract;

/** A mistake that a provider could make, and the test of the contract that must catch it. */
enum Flaw {
  LISTS_FOREIGN_GROUPS("listsJustTheGroupsThatAreOptedIn"),
  REPORTS_NO_MINIMUM("reportsTheBounds"),
  IGNORES_THE_MAXIMUM("refusesToGrowBeyondTheMaximum"),
  IGNORES_THE_MINIMUM("refusesToWithdrawBelowTheMinimum"),
  SHOWS_GROWTH_LATE("growthShowsAtOnceAndBringsRunningInstances"),
  ADDS_TO_THE_TARGET("repeatedGrowthBuysOnce"),
  RETRIES_BY_ADDING("growthWhoseReplyWasLostBuysOnce"),
  OVERWRITES_THE_TARGET("growthFromAnotherSizeIsAConflict"),
  WITHDRAWS_NOTHING("withdrawsGrowthThatBroughtNoInstance"),
  QUEUES_EVERY_ATOMIC_REQUEST("repeatedAtomicGrowthBuysOnce"),
  NEVER_CANCELS_ATOMIC_GROWTH("waitingAtomicGrowthCanBeWithdrawnAfterARestart"),
  WITHDRAWS_INSTANCES("refusesToWithdrawAnInstance"),
  LETS_THE_CLOUD_CHOOSE("deletesTheNamedInstance"),
  LOSES_AN_INSTANCE_IN_SILENCE("deletesTheNamedInstance"),
  CANNOT_SEND_ZERO("shrinksToZeroAndGrowsAgain"),
  LOWERS_FOR_MISSING_INSTANCES("repeatedDeletionLowersTheTargetOnce"),
  KEEPS_PROGRESS_IN_MEMORY("deletionOutlivesARestart"),
  STOPS_AT_A_LOST_REPLY("deletionWhoseReplyWasLostLowersTheTargetOnce"),
  LOWERS_FOR_FAILED_DELETIONS("aPartialFailureLowersTheTargetByThoseDeleted"),
  DELETES_FOREIGN_INSTANCES("refusesAnInstanceOfAnotherGroup"),
  BELIEVES_A_STALE_TARGET("aStaleListingDoesNotUndoGrowth"),
  BELIEVES_STALE_INSTANCES("aStaleListingDoesNotUndoDeletion"),
  SHOWS_HALF_A_LISTING("aListingThatFailsHalfwayIsNotShown"),
  WRITES_WHILE_READING("readingChangesNothing"),
  OUTDATES_EVERY_INSTANCE("newInstancesGiveNoReasonToReplaceThem"),
  OUTDATES_THE_WHOLE_GROUP("aNewImageOutdatesTheOldInstancesAndNoOthers"),
  COMPARES_WITH_THE_IMAGE_AT_ITS_START("driftIsFoundAfterARestart"),
  GIVES_NOTICE_TO_THE_WHOLE_GROUP("aNoticeShowsWithItsDeadlineOnItsInstanceAlone"),
  OVERLOOKS_PREEMPTION("aPreemptedInstanceIsMarkedUntilItRunsAgain"),
  NEVER_FORGETS_A_PREEMPTION("aPreemptedInstanceIsMarkedUntilItRunsAgain"),
  TRIES_A_RESIZE_TO_DIAGNOSE("diagnosingChangesNothingAndFindsNoErrorInASoundAccount"),
  SERVES_ONE_THREAD("groupsMayBeCalledConcurrently"),
  PASSES_ON_THE_CLOUDS_ERROR("secretsStayOutOfMessages"),
  PRINTS_ITS_TOKEN("secretsStayOutOfMessages"),
  EMPTIES_GROUPS_ON_CLOSE("closingChangesNothingAndMayBeRepeated");

  final String caughtBy;

  Flaw(String caughtBy) {
    this.caughtBy = caughtBy;
  }
}
