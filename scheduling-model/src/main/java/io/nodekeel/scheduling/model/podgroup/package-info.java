/** The kind PodGroup. */
@NullMarked
package io.nodekeel.scheduling.model.podgroup;

import org.jspecify.annotations.NullMarked;
