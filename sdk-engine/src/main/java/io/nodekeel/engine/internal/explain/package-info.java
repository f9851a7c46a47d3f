/** Why a pod waits or a node stays, in the words that both built-in policies use. */
@NullMarked
package io.nodekeel.engine.internal.explain;

import org.jspecify.annotations.NullMarked;
