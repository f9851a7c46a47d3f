/**
 * Translates KAI's pod groups into the scheduler-neutral gangs, queues and selectors of the model.
 */
@NullMarked
package io.nodekeel.kubernetes.internal.kai;

import org.jspecify.annotations.NullMarked;
