/** Predicts what the KAI scheduler will do with a job, without asking it. */
@NullMarked
package io.nodekeel.scheduling.predict;

import org.jspecify.annotations.NullMarked;
