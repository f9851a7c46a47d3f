/** The kind BindRequest. */
@NullMarked
package io.nodekeel.scheduling.model.binding;

import org.jspecify.annotations.NullMarked;
