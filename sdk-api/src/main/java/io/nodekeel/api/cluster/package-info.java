/** Nodes, pods, gangs and queues as immutable values, in the terms of no particular scheduler. */
@NullMarked
package io.nodekeel.api.cluster;

import org.jspecify.annotations.NullMarked;
