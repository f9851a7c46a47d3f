/** The kind Topology. */
@NullMarked
package io.nodekeel.scheduling.model.topology;

import org.jspecify.annotations.NullMarked;
