/** Where access tokens come from. */
@NullMarked
package io.nodekeel.nebius.internal.auth;

import org.jspecify.annotations.NullMarked;
