/** Who pays for what: the cost of nodes by queue and namespace. */
@NullMarked
package io.nodekeel.engine.internal.billing;

import org.jspecify.annotations.NullMarked;
