/** The gang source for the KAI scheduler: its kinds, pod groups, queues and shared GPUs. */
@NullMarked
package io.nodekeel.kubernetes.internal.kai;

import org.jspecify.annotations.NullMarked;
