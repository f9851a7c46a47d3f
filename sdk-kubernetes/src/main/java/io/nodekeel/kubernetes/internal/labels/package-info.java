/** The gang source for pods that no gang scheduler places, which goes by their metadata. */
@NullMarked
package io.nodekeel.kubernetes.internal.labels;

import org.jspecify.annotations.NullMarked;
