/** What a host embeds: the {@link io.nodekeel.engine.Autoscaler} and the port to its cluster. */
@NullMarked
package io.nodekeel.engine;

import org.jspecify.annotations.NullMarked;
