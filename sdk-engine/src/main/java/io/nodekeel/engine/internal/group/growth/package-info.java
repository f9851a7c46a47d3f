/**
 * The nodes that a group has been asked for and has not delivered, and its backoff when it fails
 * to.
 */
@NullMarked
package io.nodekeel.engine.internal.group.growth;

import org.jspecify.annotations.NullMarked;
